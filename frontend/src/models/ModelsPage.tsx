import { Page } from "../ui";

export default function ModelsPage() {
  return <Page title="Models" />;
}
