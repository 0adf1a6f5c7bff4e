/** Posts to a route below `/api/` for the project on show. Resolves to nothing when the kernel refuses. */
export type PostPolicy = (route: string, body?: object) => Promise<object | undefined>;
