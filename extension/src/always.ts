// Follows content.js on the sites that the user has chosen to have checked always.
globalThis.dubitoCheck?.("page");
