import { api, dataOf, type Schemas } from "./client";
import { usePages } from "./paging";

export type AuditEntry = Schemas["AuditRow"] & { projects?: string[] };

/** One project's log or, without a slug, the whole instance's. */
export function useAuditLog(slug: string | undefined, q: string | undefined) {
  return usePages<AuditEntry>([slug, "audit", q], (before) =>
    slug
      ? dataOf(api.GET("/api/v1/projects/{slug}/audit", { params: { path: { slug }, query: { q, before } } }))
      : dataOf(api.GET("/api/v1/audit", { params: { query: { q, before } } })),
  );
}
