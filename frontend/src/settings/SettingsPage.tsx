import { Link } from "react-router";
import { useSettings } from "../api/projects";
import { useProject } from "../shell/context";
import { Loaded, Page } from "../ui";
import { GROUPS } from "./fields";
import { SettingsForm } from "./SettingsForm";

export default function SettingsPage() {
  const { slug } = useProject();
  const intro = (
    <>
      Each change goes in the <Link to={`/projects/${slug}/audit?q=settings`}>audit log</Link>. The{" "}
      <Link to={`/projects/${slug}/generator`}>generator</Link> and the rules of selection are set on their
      own pages.
    </>
  );
  return (
    <Page title="Settings" intro={intro}>
      <Loaded query={useSettings(slug)}>
        {(settings) =>
          GROUPS.map((group) => <SettingsForm key={group.title} group={group} settings={settings} />)
        }
      </Loaded>
    </Page>
  );
}
