/** The words about outside agents, which run a chat in a model's place. */

export const outside = {
  heading: "Outside agents",
  hint: "Another program does the work, with its own model and tools",
  chip: (name: string) => `${name} (outside)`,
  access: "No sandbox",
  warning: (name: string) =>
    `${name} runs with all of your access, outside Deskhand's sandbox and rules. Undo covers this folder.`,
  cannotLimit: "Not possible with an outside agent",
  noEffect: "Does not limit an outside agent",
  asks: (name: string, title: string) => `${name} asks: ${title}`,
  /** An agent words its own steps, so the outcome stands beside them. */
  step: (title: string, outcome: string) => {
    const word = { failed: "failed", skipped: "not done", stopped: "stopped", unknown: "outcome unknown" }[outcome];
    return word ? `${title} (${word})` : title;
  },
};
