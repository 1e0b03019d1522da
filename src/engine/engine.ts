import type { Candidate, Provider, TargetKind } from "../core/surface.ts";
import { Client } from "./client.ts";
import { createSight } from "./sight.ts";

/** What all clients share: the providers of surfaces, and the ids of targets. */
export class Engine {
  readonly sight = createSight();
  /** For each panel, the macro file that has unsaved changes there. */
  readonly editedFiles = new Map<object, string>();
  private readonly clients = new Set<Client>();
  private readonly counts = new Map<TargetKind, number>();
  private readonly candidateIds = new Map<string, string>();

  constructor(
    readonly providers: Provider[],
    /** Called when a target has ended. */
    readonly onTargetEnded: () => void = () => {},
  ) {}

  get hasTargets(): boolean {
    return [...this.clients].some((client) => client.targets.length > 0);
  }

  addClient(): Client {
    const client = new Client(this);
    this.clients.add(client);
    return client;
  }

  async removeClient(client: Client): Promise<void> {
    await client.leave();
    this.clients.delete(client);
  }

  isHeld(id: string): boolean {
    return [...this.clients].some((client) => client.targets.some((target) => target.id === id));
  }

  newId(kind: TargetKind): string {
    const count = (this.counts.get(kind) ?? 0) + 1;
    this.counts.set(kind, count);
    return `${kind[0]}${count}`;
  }

  idOf({ handle, identity }: Candidate): string {
    const id = this.candidateIds.get(handle) ?? this.newId(identity.kind);
    this.candidateIds.set(handle, id);
    return id;
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.clients].map((client) => this.removeClient(client)));
    this.sight.dispose();
    await Promise.all(this.providers.map((provider) => provider.dispose()));
  }
}
