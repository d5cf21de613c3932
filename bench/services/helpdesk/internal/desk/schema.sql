DROP TABLE IF EXISTS agents, tickets, comments;
CREATE TABLE agents (id int PRIMARY KEY, name text NOT NULL);
CREATE TABLE tickets (id serial PRIMARY KEY, subject text NOT NULL, spam boolean NOT NULL DEFAULT false);
CREATE TABLE comments (id serial PRIMARY KEY, ticket int NOT NULL, author int NOT NULL, body text NOT NULL);
INSERT INTO agents SELECT n, 'agent ' || n FROM generate_series(1, 100) n;
INSERT INTO tickets (subject) SELECT 'ticket ' || n FROM generate_series(1, 50) n;
INSERT INTO comments (ticket, author, body)
	SELECT 1 + n % 50, 1 + n % 97, 'reply ' || n FROM generate_series(1, 3000) n;
CREATE INDEX ON comments (ticket);
CREATE INDEX ON comments (author);
ANALYZE agents, tickets, comments;
