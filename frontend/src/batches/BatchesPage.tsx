import { Page } from "../ui";

export default function BatchesPage() {
  return <Page title="Batches" />;
}
