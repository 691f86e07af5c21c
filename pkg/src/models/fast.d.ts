// The module that scripts/pack-module.js writes to dist/models.
export {};
