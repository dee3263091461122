/** The operator's tool. It reaches below the public API only through the admin package; start at {@link Gangway}. */
@NullMarked
package io.gangway.cli;

import org.jspecify.annotations.NullMarked;
