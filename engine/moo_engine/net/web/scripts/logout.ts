// Logging out leaves no tab that shows the player's work, since the next student may sit down at this computer.

const tabs = new BroadcastChannel(new URL(".", import.meta.url).href);
const form = document.getElementById("logout") as HTMLFormElement;

form.addEventListener("submit", () => tabs.postMessage("logout"));
tabs.onmessage = () => location.replace(new URL("login", form.action));

export {};
