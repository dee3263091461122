/** The way from a record to a durable commit; start at {@link io.gangway.engine.commit.Committer}. */
@NullMarked
package io.gangway.engine.commit;

import org.jspecify.annotations.NullMarked;
