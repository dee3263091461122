/** Lists of writes: encoded as the log holds them, and sorted in packed arrays. */
@NullMarked
package io.gangway.engine.batch;

import org.jspecify.annotations.NullMarked;
