/** The jobs that write pages, the one publisher of roots, and the one owner of the log's retention. */
@NullMarked
package io.gangway.engine.merge;

import org.jspecify.annotations.NullMarked;
