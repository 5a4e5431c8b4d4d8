import { Page } from "../ui";

export default function ExportPage() {
  return <Page title="Export" />;
}
