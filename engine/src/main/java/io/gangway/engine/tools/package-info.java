/** What the operator's tool needs below the public API: the catalog, and salvage. */
@NullMarked
package io.gangway.engine.tools;

import org.jspecify.annotations.NullMarked;
