// One visitor's calls to the hub, from signing in to signing out.

const STATUS_SECONDS = 3;
// The longest deadline that a hub may have, and a little more.
const PREDICT_SECONDS = 130;

// The hub said no. `column` is the one whose cell it could not read, if that is why.
export class Refusal extends Error {
  constructor(status, { error, column }) {
    super(error ?? `HTTP status ${status}`);
    this.isOfToken = status === 401 || status === 403;
    this.column = column;
  }
}

// A token without the spaces and quotes that come along from a mail, or null if it cannot be one.
export function cleanToken(pasted) {
  const token = pasted.replace(/^[\s\p{Cf}\p{Quotation_Mark}`]+|[\s\p{Cf}\p{Quotation_Mark}`]+$/gu, "");
  return /^[!-~]+$/.test(token) ? token : null;
}

export class Session {
  #ending = new AbortController();
  #turns = 0;
  #latest = { turn: 0 };

  constructor(token) {
    this.token = token;
  }

  get hasEnded() {
    return this.#ending.signal.aborted;
  }

  // Drops every call that is still under way.
  end() {
    this.#ending.abort();
  }

  // Never an older one than the last call gave, in whatever order the responses arrive.
  async status() {
    const turn = ++this.#turns;
    const status = await this.#call("v1/status", STATUS_SECONDS);
    if (turn > this.#latest.turn) this.#latest = { turn, status };
    return this.#latest.status;
  }

  // From the name of each column of a prediction to its schema.
  async outputColumns() {
    const api = await this.#call("openapi.json", STATUS_SECONDS);
    return api.components.schemas.RowPrediction;
  }

  predict(row, parameters) {
    return this.#call("v1/predict", PREDICT_SECONDS, { rows: [row], parameters });
  }

  // Paths are relative, for a hub below a prefix of a reverse proxy.
  async #call(path, seconds, body) {
    const timeout = AbortSignal.timeout(1000 * seconds);
    const request = {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${this.token}`, "content-type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.any([this.#ending.signal, timeout]),
    };
    let response;
    try {
      response = await fetch(path, request);
      if (response.ok) return await response.json();
    } catch {
      throw new Error(timeout.aborted ? `the hub did not reply within ${seconds} s` : "the hub cannot be reached");
    }
    throw new Refusal(response.status, await response.json().catch(() => ({})));
  }
}
