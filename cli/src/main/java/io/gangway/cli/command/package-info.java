/** The commands, each a class whose name ends in Command, and the options that they share. */
@NullMarked
package io.gangway.cli.command;

import org.jspecify.annotations.NullMarked;
