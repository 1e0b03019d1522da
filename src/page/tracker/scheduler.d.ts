/** The Prioritized Task Scheduling API, which TypeScript's DOM library does not have yet. */
declare var scheduler: { postTask(task: () => void, options: { priority: string }): Promise<void> } | undefined;
