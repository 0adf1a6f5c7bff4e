import type { VNode } from "preact";

const CIRCLE = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5Z";
const PATHS = {
  inbox:
    "M2 9l1.6-5.3a1 1 0 0 1 1-.7h6.8a1 1 0 0 1 1 .7L14 9v3a1 1 0 0 1-1 1H3a1 1 0 0 1-1-1Zm0 0h3.5l1 1.5h3l1-1.5H14",
  pulse: "M1.5 8.25h3L6.25 3l3.5 10 1.75-4.75h3",
  prompt: "M3 4.5 6.5 8 3 11.5M8.5 12H13",
  target: `${CIRCLE}M8 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5Z`,
  loop: "M2.5 7.5V7a3 3 0 0 1 3-3h8m-2-2 2 2-2 2m2 2.5V9a3 3 0 0 1-3 3h-8m2 2-2-2 2-2",
  undo: "M5.5 3 2.5 6l3 3m-3-3h7.25a3.5 3.5 0 0 1 0 7H6.5",
  shield: "M8 1.75 2.75 3.6v4.1c0 3 2 5.3 5.25 6.55 3.25-1.25 5.25-3.55 5.25-6.55V3.6Z",
  pause: "M5.5 3.5v9m5-9v9",
  check: "m3.5 8.5 3 3 6-7",
  cross: "m4 4 8 8m0-8-8 8",
  allow: `${CIRCLE}M5.5 8.2l1.8 1.8 3.2-3.8`,
  ask: `${CIRCLE}M8 5v3.4M8 11h.01`,
  block: `${CIRCLE}M3.6 3.6l8.8 8.8`,
  clock: `${CIRCLE}M8 4.75V8l2 1.5`,
  circle: CIRCLE,
  dot: "M8 7.25a.75.75 0 1 0 0 1.5.75.75 0 0 0 0-1.5Z",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9Zm3.3 7.8 3.2 3.2",
  bell: "M4 6.5a4 4 0 0 1 8 0c0 3 1.25 4.5 1.25 4.5H2.75S4 9.5 4 6.5ZM6.5 13.5h3",
  theme: `${CIRCLE}M8 2v12m2-11.5v11m2-10v9`,
  keys: "M2.75 3.75h10.5a1 1 0 0 1 1 1v6.5a1 1 0 0 1-1 1H2.75a1 1 0 0 1-1-1v-6.5a1 1 0 0 1 1-1ZM5 6.5h.01M8 6.5h.01M11 6.5h.01M5.5 9.5h5",
  link: "m6.500 9.500 3-3M7.250 4.500l.9-.9a3 3 0 0 1 4.250 4.250l-.9.900M8.750 11.500l-.9.900A3 3 0 0 1 3.600 8.150l.9-.9",
} as const;

export type IconName = keyof typeof PATHS;

export const Icon = ({ name }: { name: IconName }): VNode => (
  <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
);

export const Logo = (): VNode => (
  <svg class="logo" viewBox="0 0 24 24" aria-hidden="true">
    <rect width="24" height="24" rx="6" />
    <path d="m7 8 5 9 5-9" />
  </svg>
);
