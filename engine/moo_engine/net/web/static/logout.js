const tabs = new BroadcastChannel(new URL(".", import.meta.url).href);
const form = document.getElementById("logout");
form.addEventListener("submit", () => tabs.postMessage("logout"));
tabs.onmessage = () => location.replace(new URL("login", form.action));
export {};
