/** Where root keeps what holds for every user of the machine. No variable, flag or setting moves it. */
export const MANAGED_HOME = "/etc/vanta";
