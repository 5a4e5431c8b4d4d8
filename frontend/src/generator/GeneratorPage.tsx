import { Page } from "../ui";

export default function GeneratorPage() {
  return <Page title="Generator" />;
}
