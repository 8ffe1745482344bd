const shared = {
  testEnvironment: 'node',
  transform: { '\\.(ts|m?js|md)$': '<rootDir>/test/support/transform.cjs' },
  // These packages ship ES modules only, which jest cannot require.
  transformIgnorePatterns: [
    '/node_modules/(?!(.*/)?(@exodus/bytes|@kubernetes/client-node|@marcbachmann/cel-js|p-limit|yocto-queue)/)',
  ],
};

export default {
  testTimeout: 120_000,
  projects: [
    {
      ...shared,
      displayName: 'unit',
      testMatch: ['<rootDir>/test/**/*.test.ts'],
      testPathIgnorePatterns: ['<rootDir>/test/(live|binary)/'],
    },
    { ...shared, displayName: 'binary', testMatch: ['<rootDir>/test/(cli|binary)/**/*.test.ts'] },
    { ...shared, displayName: 'live', testMatch: ['<rootDir>/test/live/**/*.test.ts'] },
  ],
};
