/** The operator's tool. Each command is a class whose name ends in Command; start at {@link Gangway}. */
@NullMarked
package io.gangway.cli;

import org.jspecify.annotations.NullMarked;
