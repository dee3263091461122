/** The archive's files, their reader and writer, and the thread that copies the log into them. */
@NullMarked
package io.gangway.engine.archive;

import org.jspecify.annotations.NullMarked;
