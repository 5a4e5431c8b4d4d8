import { Page } from "../ui";

export default function LabelingPage() {
  return <Page title="Labeling" />;
}
