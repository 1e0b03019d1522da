const ICONS = Object.fromEntries([16, 32, 48, 128].map((size) => [size, `icon-${size}.png`]));

const PERMISSIONS = ["alarms", "downloads", "storage", "tabGroups", "tabs", "webNavigation"];

/** The manifest of each family. docs/extension.md says what each permission is for. */
export function manifestsFor(version) {
  const common = {
    manifest_version: 3,
    name: "Handeye",
    version,
    description: "Lets your AI agent work in this browser, in tabs of its own. You watch, and one button stops it.",
    icons: ICONS,
    action: { default_title: "Handeye", default_icon: ICONS },
    // Firefox's default would turn ws: into wss:.
    content_security_policy: { extension_pages: "script-src 'self'; object-src 'self'" },
  };
  return {
    chromium: {
      ...common,
      minimum_chrome_version: "125",
      permissions: [...PERMISSIONS, "debugger", "sidePanel"],
      host_permissions: ["http://127.0.0.1/*"],
      background: { service_worker: "background.js" },
      side_panel: { default_path: "panel.html" },
    },
    firefox: {
      ...common,
      permissions: [...PERMISSIONS, "scripting", "webRequest", "webRequestBlocking", "webRequestFilterResponse"],
      host_permissions: ["<all_urls>"],
      background: { scripts: ["background.js"] },
      action: { ...common.action, default_area: "navbar" },
      sidebar_action: { default_panel: "panel.html", default_icon: ICONS, open_at_install: false },
      browser_specific_settings: {
        gecko: {
          id: "{6f0e3c1a-52b7-4d89-9a64-8c1d7be20f35}",
          strict_min_version: "147.0",
          data_collection_permissions: { required: ["browsingActivity", "websiteContent"] },
        },
      },
    },
  };
}
