/** Stores objects that write themselves through Chronicle Bytes. */
@NullMarked
package io.gangway.chronicle;

import org.jspecify.annotations.NullMarked;
