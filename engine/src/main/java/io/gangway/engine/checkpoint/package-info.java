/** Moving the write buffer into the tree, and the other work that writes pages: compaction and backup. */
@NullMarked
package io.gangway.engine.checkpoint;

import org.jspecify.annotations.NullMarked;
