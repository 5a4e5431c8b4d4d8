import type { Settings } from "../api/projects";
import type { Role } from "../api/session";

export interface SettingField {
  key: keyof Settings;
  label: string;
  help?: string;
  /** Makes it a list to choose from. */
  choices?: Record<string, string>;
}

export interface SettingGroup {
  title: string;
  /** The least role that may change these. */
  role: Role;
  fields: SettingField[];
}

export const GROUPS: SettingGroup[] = [
  {
    title: "Queue",
    role: "lead",
    fields: [
      { key: "name", label: "Project name" },
      { key: "overlap", label: "Overlap", help: "How many people label each task of a new batch." },
      {
        key: "overlap_share",
        label: "Share with overlap",
        help: "From 0 to 1. The rest of a batch is labeled once.",
      },
      {
        key: "lease_seconds",
        label: "Lease, in seconds",
        help: "How long a task waits for a silent labeler.",
      },
    ],
  },
  {
    title: "Labeling",
    role: "lead",
    fields: [
      {
        key: "phase",
        label: "Mode",
        help: "Applies to new batches. Phase 1 needs a generator.",
        choices: { 2: "Phase 2: rate a solution", 1: "Phase 1: build a solution" },
      },
      {
        key: "alternatives",
        label: "Alternatives",
        help: "How many to rate for the first wrong step, 0 to 4.",
      },
      {
        key: "show_all_steps",
        label: "Show all steps at once",
        help: "Otherwise they appear one at a time.",
      },
    ],
  },
  {
    title: "Quality",
    role: "lead",
    fields: [
      {
        key: "gold_rate",
        label: "Share of gold tasks",
        help: "From 0 to 0.5. They are mixed in once there is gold.",
      },
      {
        key: "pass_mark",
        label: "Pass mark",
        help: "The agreement with gold that admits a newcomer, and below which a labeler is paused.",
      },
      { key: "screening_size", label: "Screening tasks", help: "How many gold tasks a newcomer gets." },
      {
        key: "screening",
        label: "Screen newcomers",
        help: "They must pass on gold before they get real tasks.",
      },
    ],
  },
  {
    title: "Reward model",
    role: "admin",
    fields: [
      {
        key: "base_model",
        label: "Base model",
        help: "A causal language model: its hub name, or a folder on the worker.",
      },
      { key: "epochs", label: "Epochs", help: "Empty: 2 for a PRM, 1 for an ORM." },
      { key: "learning_rate", label: "Learning rate", help: "Empty: one that suits the model." },
      { key: "lora_rank", label: "LoRA rank", help: "Empty: fine-tune the weights themselves." },
      { key: "gradient_checkpointing", label: "Gradient checkpointing", help: "Slower, in less memory." },
    ],
  },
];
