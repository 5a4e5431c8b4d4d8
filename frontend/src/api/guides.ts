import { useMutation, useQuery } from "@tanstack/react-query";
import { api, dataOf, type Schemas } from "./client";
import { inProject } from "./projects";

export type Guide = Schemas["GuideOutput"];

export function useGuide(slug: string) {
  return useQuery({
    queryKey: [slug, "guide"],
    queryFn: () => dataOf(api.GET("/api/v1/projects/{slug}/guide", inProject(slug))),
    refetchInterval: 5 * 60_000,
  });
}

export function useEditGuide(slug: string) {
  return useMutation({
    mutationFn: (body: Schemas["GuideInputRequest"]) =>
      dataOf(api.PUT("/api/v1/projects/{slug}/guide", { ...inProject(slug), body })),
  });
}
