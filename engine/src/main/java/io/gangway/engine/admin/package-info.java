/** What operators do: backup, verify and salvage. It is the only way into the engine for the operator's tool. */
@NullMarked
package io.gangway.engine.admin;

import org.jspecify.annotations.NullMarked;
