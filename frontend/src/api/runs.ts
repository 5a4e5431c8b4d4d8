import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { api, dataOf, type Schemas } from "./client";

export type Run = Schemas["RunOutput"];
export type RunDetail = Schemas["RunDetail"];

export function isUnfinished(run: Run): boolean {
  return run.state === "queued" || run.state === "running";
}

/** The project's latest runs, newest first, of one kind or of all. */
export function useRuns(slug: string, kind?: string) {
  return useQuery({
    queryKey: [slug, "runs", { kind }],
    queryFn: () =>
      dataOf(api.GET("/api/v1/projects/{slug}/runs", { params: { path: { slug }, query: { kind } } })),
    refetchInterval: ({ state }) => (state.data?.some(isUnfinished) ? 2000 : 10_000),
  });
}

/** One run, kept live. When it ends, all of the project's data is fetched again. */
export function useRun(slug: string, id: number) {
  const cache = useQueryClient();
  const query = useQuery({
    queryKey: ["run", id],
    queryFn: () => dataOf(api.GET("/api/v1/projects/{slug}/runs/{id}", { params: { path: { slug, id } } })),
    refetchInterval: ({ state }) => (state.data && isUnfinished(state.data) ? 1000 : false),
  });
  const isLive = query.data !== undefined && isUnfinished(query.data);
  useEffect(() => {
    if (isLive) return () => void cache.invalidateQueries({ queryKey: [slug] });
  }, [cache, isLive, slug]);
  return query;
}

export function useCancelRun(slug: string, id: number) {
  return useMutation({
    mutationFn: () =>
      dataOf(api.POST("/api/v1/projects/{slug}/runs/{id}/cancel", { params: { path: { slug, id } } })),
  });
}
