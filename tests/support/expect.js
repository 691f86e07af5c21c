// The assertions of the contract, which has to run in a page too.

export function equal(actual, expected) {
  const [got, wanted] = [actual, expected].map((value) => JSON.stringify(value));
  if (got !== wanted) throw new Error(`got ${got}, expected ${wanted}`);
}

export function check(condition, subject) {
  if (!condition) throw new Error(`unexpected: ${JSON.stringify(subject)}`);
}

export async function fails({ DubitoError }, promise, code, words = /./) {
  const error = await promise.then(
    (value) => check(false, value),
    (thrown) => thrown,
  );
  equal([error instanceof DubitoError, error.name, error.code], [true, "DubitoError", code]);
  check(words.test(error.message), error.message);
  return error;
}

export async function using({ createChecker }, options, work) {
  const checker = await createChecker(options);
  try {
    await work(checker);
  } finally {
    checker.dispose();
  }
}
