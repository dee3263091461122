/** The layouts of log records and hidden keys; {@link io.gangway.engine.record.StoreRecord} decodes them. */
@NullMarked
package io.gangway.engine.record;

import org.jspecify.annotations.NullMarked;
