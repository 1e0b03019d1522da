/** The options that the library makes public. They name no type of ours or of Node's. */

export interface ConnectOptions {
  /** Clients of one name share their targets, which outlast the connection. Without one, targets close with it. */
  name?: string;
  /** Where settings are read from. Default: this process's environment. */
  env?: Record<string, string | undefined>;
  /** What relative paths start from. Default: this process's working folder. */
  cwd?: string;
}

export interface CallOptions {
  /** Stops the work. */
  signal?: AbortSignal;
  /** Hears each step of a long job as it is made. */
  onProgress?(line: string): void;
}
