/**
 * The rules by which checkpoints are timed and planned, which do no I/O, and the {@link
 * io.gangway.checkpoint.policy.Pacer} that applies them on a clock.
 */
@NullMarked
package io.gangway.checkpoint.policy;

import org.jspecify.annotations.NullMarked;
