/**
 * A store that several nodes hold, and that outlives any minority of them. Start at {@link io.gangway.cluster.Node}.
 */
@NullMarked
package io.gangway.cluster;

import org.jspecify.annotations.NullMarked;
