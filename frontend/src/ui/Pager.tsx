import { useSearchParams } from "react-router";

export function usePage(): number {
  return Math.max(1, Math.floor(Number(useSearchParams()[0].get("page"))) || 1);
}

export function Pager({ pages }: { pages: number }) {
  const [search, setSearch] = useSearchParams();
  const page = usePage();
  const turnTo = (to: number) => setSearch({ ...Object.fromEntries(search), page: String(to) });
  if (pages < 2 && page === 1) return null;
  return (
    <nav className="row" aria-label="Pages">
      <button disabled={page === 1} onClick={() => turnTo(Math.max(1, Math.min(page - 1, pages)))}>
        Previous
      </button>
      <button disabled={page >= pages} onClick={() => turnTo(page + 1)}>
        Next
      </button>
      <span className="muted small">
        Page {page} of {pages}
      </span>
    </nav>
  );
}
