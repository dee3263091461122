/** The two seams, files and the clock, and the threads and memory around them. */
@NullMarked
package io.gangway.io;

import org.jspecify.annotations.NullMarked;
