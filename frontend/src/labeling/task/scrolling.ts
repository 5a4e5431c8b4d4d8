// Refs that scroll once, when their element appears. They return nothing: in newer browsers
// `scrollIntoView` gives a promise, which React would take for a cleanup function.

export function bringIntoView(element: HTMLElement | null) {
  element?.scrollIntoView({ block: "nearest" });
}

export function fillWindow(element: HTMLElement | null) {
  element?.scrollIntoView({ block: "end" });
}
