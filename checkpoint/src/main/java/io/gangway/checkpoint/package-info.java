/** The choice of how checkpoints share the disk with commits. */
@NullMarked
package io.gangway.checkpoint;

import org.jspecify.annotations.NullMarked;
