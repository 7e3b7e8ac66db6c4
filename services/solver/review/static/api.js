// Requests to the server.

async function sendRequest(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("akin has stopped or cannot be reached. Your changes so far are saved.");
  });
  if (response.ok) return response.status === 204 ? {} : response.json();
  const isJSON = response.headers.get("Content-Type") === "application/json";
  const failure = isJSON ? await response.json() : { message: await response.text() };
  throw Object.assign(new Error(), failure);
}

export const getJSON = (route, parameters) => sendRequest(`${route}?${new URLSearchParams(parameters)}`);

/** Rejects with an Error that has the fields edit and standingEdit if an edit contradicts an earlier one. */
export const postJSON = (route, body) => sendRequest(route, { method: "POST", body: JSON.stringify(body) });
