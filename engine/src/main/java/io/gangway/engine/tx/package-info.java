/** Transactions: their reads and writes, retries, prepare and resolve, expiry, and changes to tables. */
@NullMarked
package io.gangway.engine.tx;

import org.jspecify.annotations.NullMarked;
