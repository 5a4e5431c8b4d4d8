import { useProject } from "../shell/context";

/** The address of the labeling screen, under which its other pages lie. */
export const useHome = () => `/projects/${useProject().slug}/label`;
