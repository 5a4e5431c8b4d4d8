import { useInfiniteQuery } from "@tanstack/react-query";

export interface Page<Row> {
  rows: Row[];
  next: number | null;
  count: number;
  is_count_exact: boolean;
}

/** A long list, newest first. `load` gets the cursor of the page that it is to fetch. */
export function usePages<Row>(queryKey: unknown[], load: (before?: number) => Promise<Page<Row>>) {
  return useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam }) => load(pageParam),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page.next ?? undefined,
    refetchOnWindowFocus: false,
  });
}

export type Pages<Row> = ReturnType<typeof usePages<Row>>;
