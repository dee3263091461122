/**
 * A store as one member of a cluster: it turns commits into requests, and decides every member's requests alike, in the
 * order that a {@link io.gangway.engine.replica.Sequencer} gives them. It knows nothing of consensus or networks.
 */
@NullMarked
package io.gangway.engine.replica;

import org.jspecify.annotations.NullMarked;
