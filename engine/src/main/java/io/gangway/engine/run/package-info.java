/** Runs: sorted trees of changes that lie over the store's tree, behind filters, until the sweep merges them. */
@NullMarked
package io.gangway.engine.run;

import org.jspecify.annotations.NullMarked;
