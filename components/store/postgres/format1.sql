-- The latest run, and the last good one before it.
CREATE TABLE runs (
	no    bigint PRIMARY KEY,
	state json NOT NULL
);

-- The keys of the run's requests and unique items.
CREATE TABLE seen (
	hash uuid PRIMARY KEY,
	mark smallint NOT NULL
);

-- The requests that have no outcome yet. Deleting one is what lets its result count.
CREATE TABLE queue (
	id       bigint PRIMARY KEY,
	priority bigint NOT NULL,
	depth    bigint NOT NULL,
	slice    bigint,                      -- that has taken it
	deaths   smallint NOT NULL DEFAULT 0, -- of workers that had it
	hash     uuid NOT NULL,               -- of its key
	host     text COLLATE "C" NOT NULL,
	site     text COLLATE "C" NOT NULL,
	url      text NOT NULL,
	task     bytea NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_threshold = 10000);
CREATE INDEX queue_waiting ON queue (host, priority DESC, depth, id) WHERE slice IS NULL;
CREATE INDEX queue_taken ON queue (slice) WHERE slice IS NOT NULL;

-- Each slice has a River job. A host with waiting requests has one in lane 0.
CREATE TABLE slices (
	id   bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
	lane integer NOT NULL,
	host text COLLATE "C" NOT NULL,
	UNIQUE (host, lane)
);

-- How each request ended, and the links that were skipped.
CREATE TABLE outcomes (
	run     bigint NOT NULL,
	no      bigint NOT NULL, -- rises in the order of committing
	at      timestamptz NOT NULL,
	bytes   bigint NOT NULL,
	status  integer NOT NULL,
	items   integer NOT NULL,
	outcome text NOT NULL,
	reason  text NOT NULL,
	url     text NOT NULL,
	site    text COLLATE "C" NOT NULL,
	error   text,            -- of the page, or the first of its items or downloads
	entry   bytea NOT NULL,  -- all that is known, as trawl reads it
	PRIMARY KEY (run, no)
);

CREATE TABLE items (
	run  bigint NOT NULL,
	no   bigint NOT NULL, -- from 1 in each run
	url  text NOT NULL,
	site text NOT NULL,
	item json,            -- for queries
	data bytea NOT NULL,  -- what the outputs are made from
	PRIMARY KEY (run, no)
);

-- What judging a run has left for the next.
CREATE TABLE notes (
	run  bigint NOT NULL,
	no   bigint NOT NULL,
	note bytea,
	PRIMARY KEY (run, no)
);

-- How many pages were fetched, under a limit on each site.
CREATE TABLE sites (
	site  text COLLATE "C" PRIMARY KEY,
	pages bigint NOT NULL
);

-- The pages that may answer 304, and the last run that met each.
CREATE TABLE cache (
	hash          uuid PRIMARY KEY,
	run           bigint NOT NULL,
	etag          bytea NOT NULL,
	last_modified bytea NOT NULL,
	output        bytea
);

CREATE TABLE robots (
	origin  text COLLATE "C" PRIMARY KEY,
	fetched timestamptz NOT NULL DEFAULT now(),
	status  integer NOT NULL,
	body    bytea
);

-- When each host may next be asked, by the server's clock.
CREATE TABLE hosts (
	host          text COLLATE "C" PRIMARY KEY,
	ready_at      timestamptz NOT NULL,
	refused_until timestamptz NOT NULL, -- its pages fail at once until then
	refusal       text[]                -- the reason and the message
) WITH (fillfactor = 50);

-- ask_host frees a worker's slots on a host, notes what the host has asked for,
-- and grants the slots that its limits allow. Slot n is the advisory lock
-- locks + n. If there are 0 slots there is no limit, and a grant is -1.
CREATE FUNCTION ask_host(
	name text, locks bigint, freed integer[], pause interval, give_up interval, cause text[],
	wanted integer, slots integer, held integer[], delay interval,
	OUT granted integer[], OUT wait interval, OUT refused text[]
) LANGUAGE plpgsql AS $$
BEGIN
	granted := '{}';
	IF pause > '0' OR give_up > '0' OR wanted > 0 AND delay > '0' THEN
		-- This also locks the row, so that only one worker finds the host ready.
		INSERT INTO hosts AS h VALUES (name, clock_timestamp() + pause, CASE WHEN give_up > '0' THEN now() + give_up ELSE '-infinity' END, cause)
		ON CONFLICT (host) DO UPDATE
		SET ready_at = greatest(h.ready_at, excluded.ready_at),
			refused_until = greatest(h.refused_until, excluded.refused_until), refusal = coalesce(cause, h.refusal);
	END IF;
	FOR i IN 1 .. coalesce(cardinality(freed), 0) LOOP
		PERFORM pg_advisory_unlock(locks + freed[i]);
	END LOOP;
	SELECT ready_at - clock_timestamp(), CASE WHEN refused_until > now() THEN refusal END
	INTO wait, refused FROM hosts WHERE host = name;
	wait := greatest(wait, '0');
	IF wanted = 0 OR wait > '0' OR refused IS NOT NULL THEN
		RETURN;
	END IF;

	IF delay > '0' THEN
		wanted := 1;
	END IF;
	IF slots = 0 THEN
		granted := array_fill(-1, ARRAY[wanted]);
	END IF;
	FOR slot IN 0 .. slots - 1 LOOP
		EXIT WHEN cardinality(granted) = wanted;
		CONTINUE WHEN slot = ANY (held);
		IF pg_try_advisory_lock(locks + slot) THEN
			granted := granted || slot;
		END IF;
	END LOOP;
	IF delay > '0' AND cardinality(granted) > 0 THEN
		UPDATE hosts SET ready_at = clock_timestamp() + delay WHERE host = name;
		wait := delay;
	END IF;
END $$;
