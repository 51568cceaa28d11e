/** Removes the listener that it was returned for. */
export type Unsubscribe = () => void;

export class Listeners<Arguments extends unknown[]> {
  /** Replaced, never changed, so that a listener may add or remove others while it runs. */
  #entries: readonly { listener?: (...values: Arguments) => void }[] = [];

  add(listener: (...values: Arguments) => void): Unsubscribe {
    const entry: { listener?: typeof listener } = { listener };
    this.#entries = [...this.#entries, entry];
    return () => {
      delete entry.listener;
      this.#entries = this.#entries.filter((other) => other !== entry);
    };
  }

  call(...values: Arguments): void {
    for (const { listener } of this.#entries) {
      try {
        listener?.(...values);
      } catch (error) {
        // The game's fault is reported as uncaught, and costs no other listener its event.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}
