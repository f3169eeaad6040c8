"""What outlives a page: workspaces, jobs and sharing. Nothing here imports Streamlit."""
