/** The write buffer: every version of what was committed since the last checkpoint, in key order. */
@NullMarked
package io.gangway.engine.buffer;

import org.jspecify.annotations.NullMarked;
