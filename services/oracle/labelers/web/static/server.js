// Talks to the server, through outages, and keeps what must outlive a reload.

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// A Refusal is a reply that asking again would not change.
export class Refusal extends Error {}

// call repeats a request until the server replies, and tells onOutage of each failure.
export async function call(route, body, onOutage) {
  for (let wait = 250; ; wait = Math.min(2 * wait, 2000)) {
    try {
      const response = await fetch(route, {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify(body),
        signal: AbortSignal.timeout(30000),
      });
      if (response.ok) {
        return await response.json();
      }
      if (response.status < 500) {
        throw new Refusal(await response.text());
      }
    } catch (error) {
      if (error instanceof Refusal) {
        throw error;
      }
    }
    onOutage();
    await pause(wait);
  }
}

// stored is a JSON value in the browser's storage.
export function stored(storage, key, fallback) {
  return {
    get: () => JSON.parse(storage.getItem(key)) || fallback,
    set: (value) => storage.setItem(key, JSON.stringify(value)),
  };
}
