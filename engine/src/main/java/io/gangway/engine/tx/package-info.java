/** Transactions, from their private writes to a durable commit; start at {@link io.gangway.engine.tx.Committer}. */
@NullMarked
package io.gangway.engine.tx;

import org.jspecify.annotations.NullMarked;
