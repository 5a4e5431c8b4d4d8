import { Input } from "../ui";

export function NewPassword({ label }: { label: string }) {
  return (
    <Input
      label={label}
      help="At least 10 characters."
      name="password"
      type="password"
      autoComplete="new-password"
      required
    />
  );
}
