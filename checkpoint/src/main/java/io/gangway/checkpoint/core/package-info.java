/** The checkpointer, which drives a {@link io.gangway.checkpoint.core.Job} and knows nothing of trees. */
@NullMarked
package io.gangway.checkpoint.core;

import org.jspecify.annotations.NullMarked;
